module fcb/row

go 1.19
