\ The access method for reading.
0 constant r/o

\ The access method for reading and writing.
2 constant r/w

\ The access method for writing.
4 constant w/o

\ Mark an access method as binary, which changes nothing on Linux.
: bin ( fam1 -- fam2 ) 1 or ;

\ Add the permissions that CREATE-FILE gives a new file.
: +fmode ( fam1 mode -- fam2 ) 4 lshift or ;
