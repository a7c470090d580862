\ MOVE of eight bytes, a hundred million times.

create bytes 64 allot

: main ( -- n )
    bytes 64 erase 1 bytes !
    100000000 0 do bytes i 3 and 1+ cells bytes + 8 move 1 bytes +! loop
    bytes 4 cells + @ ;

main 100000000 <> throw
