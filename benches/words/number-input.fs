\ Reading integers with >NUMBER and S>NUMBER?.

: digits ( addr u -- n ) 0 0 2swap >number 2drop drop ;

: main ( -- n )
    0 2000000 0 do s" 1234567890" i 7 and /string digits + s" -98765" s>number? 2drop + loop ;

main 377031500000000 <> throw
