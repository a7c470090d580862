variable total
: <#> ( a b -- n ) over + swap 3 * xor ;
: add-up ( n -- ) 0 ?do i total +! loop ;
: clamp ( n -- n' ) dup 9 > if drop 9 then ;
