\ CATCH ten million times; every other one ends in a THROW.

: risky ( n -- n ) dup 1 and throw ;

: main ( -- n ) 0 10000000 0 do i ['] risky catch nip + loop ;

main 5000000 <> throw
