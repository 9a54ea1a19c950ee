/* Masks for the instruction sets that have no mask registers: a true lane is all ones. */
#ifndef CUMATRIX_BASE_LANES_VECTOR_MASKS_H
#define CUMATRIX_BASE_LANES_VECTOR_MASKS_H

typedef SignedWord Mask;

// clang-format off
LANE_FN Mask less(Real a, Real b) { return (Mask)(a < b); }
LANE_FN Mask less_equal(Real a, Real b) { return (Mask)(a <= b); }
LANE_FN Mask equal(Real a, Real b) { return (Mask)(a == b); }
LANE_FN Mask word_less(Word a, Word b) { return (Mask)(a < b); }
LANE_FN Mask word_equal(Word a, Word b) { return (Mask)(a == b); }
LANE_FN Mask has_bit(Word x, ScalarWord bit) { return (Mask)((x & bit) == bit); }
LANE_FN Mask inverse(Mask which) { return ~which; }
// clang-format on

#endif
