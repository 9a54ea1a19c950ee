/* Between Words and Uint32s, for the SIMD instruction sets. Two 64-bit Words share a Uint32s: the
   first has its even lanes, and the second its odd ones. */
#ifndef CUMATRIX_BASE_LANES_VECTOR_HALVES_H
#define CUMATRIX_BASE_LANES_VECTOR_HALVES_H

LANE_FN Uint32s narrow_words(const Word *words) {
  return BY_PRECISION((Uint32s)words[0], even_lanes((Uint32s)words[0], (Uint32s)words[1]));
}

LANE_FN Word join_halves(Uint32s low, Uint32s high, int which) {
  return (Word)(which ? odd_lanes(low, high) : even_lanes(low, high));
}

#endif
