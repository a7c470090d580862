\ The character code of a space.
32 constant bl

\ Copy the top item unless it is zero.
: ?dup ( x -- 0 | x x ) dup if dup then ;

\ The number of items on the data stack.
: depth ( -- n ) sp@ sp0 @ swap - 3 arshift ;

\ Move the item that lies u places beneath u to the top.
: roll ( xu ... x0 u -- ... x0 xu )
    dup 32 u> if (roll) exit then
    dup >r pick r> swap >r
    begin ?dup while 1- >r sp@ r@ th >r r@ @ r> cell+ ! r> repeat drop r> ;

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
