/* Tables without brackets, as pandas, R, spreadsheets, Fortran and people write them. */
#ifndef CUMATRIX_FILES_TEXT_TABLE_H
#define CUMATRIX_FILES_TEXT_TABLE_H

#include "cumatrix/files/layout.h"
#include "cumatrix/files/text_cell.h"
#include <cumatrix/io.h>

/* Reads to the end of the input. Of the layout, it sets only `rows`, which starts at 0, and `cols`.
 */
INTERNAL CuStatus text_read_table(const CuTextOptions *options, Values *values, Layout *layout);

#endif
