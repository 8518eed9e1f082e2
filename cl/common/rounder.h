/* Beside these numbers a float's last place is 1. So adding one to a value under a third of its
 * size rounds that to the nearest integer, ties to even, and leaves the integer in the low bits. */
#ifndef CL_COMMON_ROUNDER_H
#define CL_COMMON_ROUNDER_H

#define ROUNDER_f32 0x1.8p23F
#define ROUNDER_f64 0x1.8p52

#endif
