\ Checks that an item beneath a CATCH survives, although an unbalanced IF comes before the THROW.
variable flag
: bad-text ( -- | 1 ) flag @ if 1 then 0 5 type ;
: bad-divisor ( -- | 1 ) flag @ if 1 then 1 2 3 4 5 6 flag @ */ ;
: main 44 ['] bad-text catch . . 55 ['] bad-divisor catch . . ;
main main main cr
bye
