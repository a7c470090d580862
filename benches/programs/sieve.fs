\ Counts the primes below 65,536 with the sieve of Eratosthenes.

65536 constant candidates
create composite candidates allot

: strike ( prime -- )
    dup dup * begin dup candidates < while 1 over composite + c! over + repeat 2drop ;

: primes ( -- n )
    composite candidates erase
    0 candidates 2 do composite i + c@ 0= if 1+ i strike then loop ;

: main ( -- n ) 0 1500 0 do primes + loop ;

main 9813000 <> throw
