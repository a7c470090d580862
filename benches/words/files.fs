\ Five million short lines written with WRITE-LINE and read back with READ-LINE.

create line 100 allot

: write-lines ( -- )
    s" lines.txt" w/o create-file throw
    5000000 0 do s" the quick brown fox jumps over it" i 31 and - third write-line throw loop
    close-file throw ;

: read-lines ( -- n )
    s" lines.txt" r/o open-file throw >r
    0 begin line 100 r@ read-line throw while + repeat drop
    r> close-file throw ;

: main ( -- n ) write-lines read-lines s" lines.txt" delete-file throw ;

main 87500000 <> throw
