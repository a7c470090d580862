\ Reads a long string of digits as a number, modulo one cell.
100000 constant size
create text  size allot
: fill-text ( -- ) size 0 do  i 7 * 10 mod [char] 0 +  text i + c!  loop ;
: digit+ ( n char -- n' ) 15 and swap 10 * + ;
: read-number ( addr u -- n ) 0 -rot bounds do  i c@ digit+  loop ;
: main ( -- ) fill-text  0  5000 0 do  text size read-number +  loop . cr ;
