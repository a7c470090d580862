\ FILL of eight bytes, a hundred million times.

create bytes 64 allot

: main ( -- n ) 0 100000000 0 do bytes i 3 and cells + 8 i fill bytes c@ + loop ;

main 12600000000 <> throw
