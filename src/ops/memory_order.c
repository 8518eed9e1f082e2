#include "src/ops/memory_order.h"

/* Whether it repeats nothing, and steps further along some axis than along an earlier one. */
static bool is_out_of_order(const layout *view) {
    bool rises = false;
    int64_t previous = INT64_MAX;
    for (int axis = 0; axis < view->rank; axis++) {
        if (view->shape[axis] == 1) continue;
        if (view->shape[axis] == 0 || view->strides[axis] == 0) return false;
        rises |= abs64(view->strides[axis]) > previous;
        previous = abs64(view->strides[axis]);
    }
    return rises;
}

static bool can_follow(layout view, const layout *leader) {
    if (!layout_broadcast(&view, leader->rank, leader->shape)) return false;
    for (int axis = 0; axis < view.rank; axis++)
        if (view.shape[axis] > 1 && view.strides[axis] == 0) return true;
    return is_out_of_order(&view);
}

static axis_order sort_axes(const layout *view) {
    axis_order order = {view->rank};
    for (int axis = 0; axis < view->rank; axis++) {
        int place = axis;
        for (;
             place > 0 && abs64(view->strides[order.axes[place - 1]]) < abs64(view->strides[axis]);
             place--)
            order.axes[place] = order.axes[place - 1];
        order.axes[place] = (uint8_t)axis;
    }
    return order;
}

axis_order take_memory_order(int leaders, int count, array_view *operands) {
    int first = 0;
    while (first < leaders && !is_out_of_order(&operands[first].layout)) first++;
    if (first == leaders) return (axis_order){0};
    const layout leader = operands[first].layout;
    for (int i = 0; i < count; i++)
        if (operands[i].node && !can_follow(operands[i].layout, &leader)) return (axis_order){0};
    axis_order order = sort_axes(&leader);
    for (array_view *each = operands; each < operands + count; each++) {
        if (!each->node) continue;
        layout_broadcast(&each->layout, leader.rank, leader.shape);
        const layout before = each->layout;
        for (int axis = 0; axis < order.rank; axis++) {
            each->layout.shape[axis] = before.shape[order.axes[axis]];
            each->layout.strides[axis] = before.strides[order.axes[axis]];
        }
    }
    return order;
}

int moved_axis(const axis_order *order, int axis) {
    for (int place = 0; place < order->rank; place++)
        if (order->axes[place] == axis) return place;
    return axis;
}

void restore_order(const axis_order *order, layout *view) {
    const layout before = *view;
    for (int axis = 0; axis < order->rank; axis++) {
        view->shape[order->axes[axis]] = before.shape[axis];
        view->strides[order->axes[axis]] = before.strides[axis];
    }
}
