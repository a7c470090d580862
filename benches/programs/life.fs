\ Conway's Life on a torus of 64 by 64, written in many small words.

64 constant width
width width * constant area
create boards area 2* allot
boards value this-board
boards area + value next-board

: wrap ( n -- n2 ) width 1- and ;
: place ( x y -- offset ) wrap width * swap wrap + ;
: alive ( x y -- 0 | 1 ) place this-board + c@ ;
: row-of-three ( x y -- n ) >r dup 1- r@ alive over r@ alive + swap 1+ r> alive + ;
: around ( x y -- n ) 2dup 1- row-of-three >r 2dup row-of-three >r 1+ row-of-three r> + r> + ;
: fate ( x y -- 0 | 1 ) 2dup around dup 3 = if drop 2drop 1 exit then 4 = if alive else 2drop 0 then ;
: flip ( -- ) this-board next-board to this-board to next-board ;
: generation ( -- ) width 0 do width 0 do i j fate i j place next-board + c! loop loop flip ;
: population ( -- n ) 0 this-board area bounds do i c@ + loop ;
: sow ( -- ) area 0 do i i * 7919 * 1021 mod 1 and this-board i + c! loop ;

: main ( -- n ) sow 0 1000 0 do generation population + loop ;

main 247772 <> throw
