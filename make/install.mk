# make install, make uninstall   honour PREFIX, LIBDIR and DESTDIR
# make install-pts               the Phoronix Test Suite profile, for this user
# make dist, make deb            a source archive and a Debian package, under build/
# make bundle                    the command and its libraries, for a machine with only a GPU driver

.PHONY: install uninstall install-pts dist deb bundle
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
HEADERS := $(wildcard include/kiln/*.h)
INSTALLED_LIBRARIES := libkiln.a libkiln.so.$(VERSION) $(SONAME) libkiln.so pkgconfig/kiln.pc \
	cmake/Kiln/KilnConfig.cmake cmake/Kiln/KilnConfigVersion.cmake

# Fills in a template of packaging/, and installs it.
define install_template
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(VERSION)|; s|@SONAME@|$(SONAME)|; s|@STATIC_LIBRARIES@|$(LIBRARIES)|' \
		packaging/$(notdir $(1)).in | install -D -m 644 /dev/stdin "$(DESTDIR)$(2)/$(1)"
endef

install: all
	install -D -m 755 -t "$(DESTDIR)$(PREFIX)/bin" $(BUILD)/bin/kiln
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/include/kiln" $(HEADERS)
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(BUILD)/lib/libkiln.a $(BUILD)/lib/libkiln.so.$(VERSION)
	ln -sf libkiln.so.$(VERSION) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libkiln.so"
	$(call install_template,pkgconfig/kiln.pc,$(LIBDIR))
	$(call install_template,cmake/Kiln/KilnConfig.cmake,$(LIBDIR))
	$(call install_template,cmake/Kiln/KilnConfigVersion.cmake,$(LIBDIR))
	$(call install_template,share/man/man1/kiln.1,$(PREFIX))
	@[ -n "$(DESTDIR)" ] || [ "$$(id -u)" != 0 ] || ldconfig

uninstall:
	for file in bin/kiln share/man/man1/kiln.1 $(HEADERS); do rm -f "$(DESTDIR)$(PREFIX)/$$file"; done
	for file in $(INSTALLED_LIBRARIES); do rm -f "$(DESTDIR)$(LIBDIR)/$$file"; done
	for folder in "$(DESTDIR)$(PREFIX)/include/kiln" "$(DESTDIR)$(LIBDIR)/cmake/Kiln"; do \
		[ ! -d "$$folder" ] || rmdir --ignore-fail-on-non-empty "$$folder"; done

# The Phoronix Test Suite keeps root's files under /var/lib.
PTS_FOLDER ?= $(or $(PTS_USER_PATH_OVERRIDE),$(if $(filter 0,$(shell id -u)),/var/lib/,$(HOME)/.)phoronix-test-suite)
install-pts: $(BUILD)/bin/kiln
	pts-profile/generate.sh $< "$(PTS_FOLDER)"

dist:
	@mkdir -p $(BUILD)
	git archive --prefix=kiln-$(VERSION)/ -o $(BUILD)/kiln-$(VERSION).tar.gz HEAD

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install DESTDIR="$(abspath $(BUILD))/deb/debian/kiln" PREFIX=/usr \
		LIBDIR=/usr/lib/$$(dpkg-architecture -q DEB_HOST_MULTIARCH)
	packaging/make-deb.sh $(BUILD) $(VERSION)

bundle: $(BUILD)/bin/kiln
	packaging/make-bundle.sh $(BUILD) $(VERSION)
