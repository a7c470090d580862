\ The character code of a space.
32 constant bl

\ Copy the top item unless it is zero.
: ?dup ( x -- 0 | x x ) dup if dup then ;

\ The number of items on the data stack.
: depth ( -- n ) sp@ sp0 @ swap - 3 arshift ;

\ Move the item that lies u places beneath u to the top.
: roll ( xu ... x0 u -- ... x0 xu )
    dup >r pick sp@ dup cell+ r> 1+ cells move drop ;

\ The next free address of data space.
: here ( -- addr ) dp @ ;

\ Internal: where data space starts; set when the system does.
0 constant (data-start)

\ Reserve n bytes of data space, or give them back.
: allot ( n -- ) here over + dup (data-start) (data-end) @ within if dp ! drop else drop (allot) then ;

\ Append a cell to data space.
: , ( x -- ) here cell allot ! ;

\ Append a byte to data space.
: c, ( c -- ) here 1 allot c! ;

\ A scratch area, which moves with HERE.
: pad ( -- addr ) here 512 + aligned ;

\ Internal: MOVE fewer than eight bytes. All are fetched before any is stored.
: (move-few) ( from to u -- )
    dup 4 u< if
        dup 0= if drop 2drop exit then
        1- >r over r@ + c@ third r@ 2/ + c@ 2swap swap c@ over c! tuck r@ 2/ + c! r> + c! exit
    then
    4 - >r over r@ + l@ rot l@ third l! swap r> + l! ;

\ Internal: MOVE, without leaving compiled code for up to 16 bytes.
: (move) ( from to u -- )
    dup 16 u> if move exit then
    dup 8 u< if (move-few) exit then
    8 - >r over r@ + @ rot @ third ! swap r> + ! ;

\ Internal: FILL, without leaving compiled code for 8 to 16 bytes.
: (fill) ( addr u c -- )
    over 8 - 8 u> if fill exit then
    $FF and $0101010101010101 * -rot third third ! + 8 - ! ;

\ Store u zero bytes.
: erase ( addr u -- ) 0 fill ;

\ Read and print numbers in base ten.
: decimal ( -- ) 10 base ! ;

\ Read and print numbers in base sixteen.
: hex ( -- ) 16 base ! ;

\ Internal: the body of every word without data, since programs peek at those too.
256 buffer: (no-data)

\ The address of the data of a word that CREATE made.
: >body ( xt -- addr ) cell+ @ dup 0= (no-data) and or ;

\ The same as `,`.
: a, ( addr -- ) , ;
