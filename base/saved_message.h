/* Preserves the thread's error message across failures that the library handles itself. */
#ifndef CUMATRIX_BASE_SAVED_MESSAGE_H
#define CUMATRIX_BASE_SAVED_MESSAGE_H

#include "base/linkage.h"

typedef struct Message {
  char text[1024];
  int name_length;
} Message;

INTERNAL Message save_message(void);
INTERNAL void restore_message(const Message *saved);

#endif
