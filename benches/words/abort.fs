\ ABORT" caught three million times.

: risky ( -- ) true abort" it failed" ;

: main ( -- n ) 0 3000000 0 do ['] risky catch - loop ;

main 6000000 <> throw
