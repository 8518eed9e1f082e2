"""Times the benchmark's rows in other libraries, beside Kiln."""
