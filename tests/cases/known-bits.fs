\ A mask, a rotation or a division is simplified only where no path brings in wider or negative values.
: u32 ( x -- x ) $ffffffff and ;
: rotr ( x n -- x ) 2dup rshift -rot 32 swap - lshift or u32 ;
: narrow ( x -- x ) u32 20 0 do 7 rotr i xor u32 loop ;
: widening ( x -- x ) u32 20 0 do 7 rotr i 3 = if 1 40 lshift or then loop ;
: wide-start ( x -- x ) 20 0 do 7 rotr loop ;
: growing ( -- x ) 1 20 0 do dup 255 and swap 2* + loop ;
: turning ( -- x ) 5 9 300 21 0 do rot dup 255 and . loop 2drop ;
: going-negative ( -- ) 100 5 0 do dup 7 / . dup i 2 + /mod . . 40 - loop drop ;
: divides? ( a b -- ) 2dup mod if ." n" else ." y" then mod 0= . ;
: signs ( -- ) 8 -7 do i 3 divides? i -3 divides? i -2 i 1 and - /mod . . loop ;
: all $123456789 narrow . $123456789 widening . $123456789 wide-start . growing . cr
  turning . cr going-negative cr signs cr ;
all all all
