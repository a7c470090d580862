\ COMPARE, SEARCH, SCAN, SKIP and -TRAILING on short strings.

: line ( -- addr u ) s"    the quick brown fox jumps over the lazy dog    " ;

: measure ( addr u -- n )
    2dup s" lazy" search drop nip >r  2dup 'j' scan nip >r  2dup bl skip nip >r
    2dup -trailing nip >r  s" the quick brown cat" compare r> + r> + r> + r> + ;

: main ( -- n ) 0 1500000 0 do line i 7 and /string measure + loop ;

main 189562500 <> throw
