"""The readers of data files, data frames and arrays.

A table takes one path, whatever its format:

    files                            tells the format
    text, arff, workbook, frames     give a `Sheet` of cells; `bulk` cuts large CSV files quickly
    sheet                            finds its `Heading`
    word_columns, columns, matching  make the `ColumnChoice`
    scanning, batches                hand over the rows, a `CellBatch` at a time
    rows, pitfalls                   convert the cells to `Raw` patterns, and check them
"""
