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

\ Set a string variable to the rest of a file.
: $slurp ( fileid $addr -- ) dup $free $+slurp ;

\ Append the rest of a file to a string variable.
: $+slurp ( fileid $addr -- ) >r slurp-fid 2dup r> $+! drop free throw ;

\ Set a string variable to the content of a file.
: $slurp-file ( addr u $addr -- ) dup $free $+slurp-file ;

\ Append the content of a file to a string variable.
: $+slurp-file ( addr u $addr -- ) >r r/o open-file throw dup r> $+slurp close-file throw ;

\ Set a string array to the lines of the rest of a file.
: $[]slurp ( fileid $[]addr -- )
    { array } array $[]free slurp-fid over { text }
    begin dup while #lf $split 2swap 2dup s\" \r" string-suffix? + array $+[]! repeat
    2drop text free throw ;

\ Set a string array to the lines of a file.
: $[]slurp-file ( addr u $[]addr -- ) >r r/o open-file throw dup r> $[]slurp close-file throw ;
