"""The readers of data files, data frames and arrays.

A table takes one path, whatever its format:

    files                     tells the format
    text, workbook, frames    give a `Sheet` of cells
    sheet                     finds its `Heading`
    columns, matching         make the `ColumnChoice`
    rows, pitfalls            convert the cells, a `CellBatch` at a time, to `Raw` patterns, and check them
"""
