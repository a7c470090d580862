\ Reading floats with >FLOAT.

: read ( addr u -- ) ( F: -- r ) >float 0= throw ;

: main ( -- n )
    0e 2000000 0 do s" 31415.9265358979e-4" i 3 and /string read f+ s" -2.5" read f+ loop f>s ;

main -3336814 <> throw
