/* An array that stays in registers, although its index is known only at run time. The compiler
   drops the selections that the index's known bits rule out. */
#ifndef CUMATRIX_CURAND_DRAW_DEVICE_REGISTERS_H
#define CUMATRIX_CURAND_DRAW_DEVICE_REGISTERS_H

template <class T, int COUNT> struct Registers {
  T each[COUNT];

  template <int FIRST, int BIT> INLINE T select(int index) const {
    if constexpr (BIT == 0) {
      return each[FIRST];
    } else if constexpr (FIRST + BIT >= COUNT) {
      return select<FIRST, BIT / 2>(index);
    } else {
      const T low = select<FIRST, BIT / 2>(index), high = select<FIRST + BIT, BIT / 2>(index);
      return index & BIT ? high : low;
    }
  }

  INLINE T operator[](int index) const {
    return select<0, 16>(index);
  }

  /* It is written only at constant indices. */
  struct Element {
    Registers &array;
    int index;
    INLINE operator T() const {
      return array.template select<0, 16>(index);
    }
    INLINE void operator=(T x) {
      array.each[index] = x;
    }
    INLINE void operator=(const Element &x) {
      array.each[index] = x;
    }
  };

  INLINE Element operator[](int index) {
    return {*this, index};
  }
};

/* A draw's parameters are the same for every slot. */
template <class T> struct OneForAll {
  T value;
  INLINE T operator[](int) const {
    return value;
  }
  INLINE T &operator[](int) {
    return value;
  }
};

#endif
