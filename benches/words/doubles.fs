\ Arithmetic and comparison of doubles.

: step ( d1 n -- d2 ) >r d2/ r@ dup um* d+ r@ 1000 m* d- dabs 7 11 m*/ r> 0 dmax ;

: main ( -- n ) 0 0 20000000 0 do i step loop xor ;

main 373314611912481 <> throw
