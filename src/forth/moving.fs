\ Copying and filling memory. Up to 64 bytes, pieces from both ends overlap in the middle, and all
\ are fetched before any is stored. Longer ranges are the C library's.

\ Internal: MOVE up to 16 bytes.
: (move-few) ( from to u -- )
    { src dest u } u 8 u>= if src @ src u + 8 - @  dest u + 8 - ! dest ! exit then
    u 4 u>= if src l@ src u + 4 - l@  dest u + 4 - l! dest l! exit then
    u if src c@ src u 2/ + c@ src u + 1- c@  dest u + 1- c! dest u 2/ + c! dest c! then ;

\ Internal: MOVE more than 16 bytes.
: (move-many) ( from to u -- )
    dup 64 u> if (move-long) throw exit then
    { src dest u } src u + dest u + { src-end dest-end }
    u 32 u<= if src 2@ src-end 16 - 2@  dest-end 16 - 2! dest 2! exit then
    src 2@ src 16 + 2@ src-end 32 - 2@ src-end 16 - 2@  dest-end 16 - 2! dest-end 32 - 2! dest 16 + 2! dest 2! ;

\ Copy u bytes; the two ranges may overlap.
: move ( from to u -- ) dup 16 u> if (move-many) else (move-few) then ;

\ Internal: a cell with this byte in each of its places.
: (spread) ( c -- x ) $FF and $0101010101010101 * ;

\ Store c in u bytes.
: fill ( addr u c -- )
    over 64 u> if (fill-long) throw exit then
    (spread) { addr u x } addr u + { end }
    u 16 u> if
        x x addr 2!  x x end 16 - 2!
        u 32 u> if x x addr 16 + 2!  x x end 32 - 2! then exit
    then
    u 8 u>= if x addr !  x end 8 - ! exit then
    u 4 u>= if x addr l!  x end 4 - l! exit then
    u if x addr c!  x addr u 2/ + c!  x end 1- c! then ;

\ Store u zero bytes.
: erase ( addr u -- ) 0 fill ;

\ Store u spaces.
: blank ( addr u -- ) bl fill ;

\ Copy u bytes, the lowest first.
: cmove ( from to u -- )
    over fourth - over u>= if move exit then
    bounds do count i c! loop drop ;

\ Copy u bytes, the highest first.
: cmove> ( from to u -- )
    third third - over u>= if move exit then
    0 swap 1- do over i + c@ over i + c! -1 +loop 2drop ;
