\ EVALUATE of a short string of numbers and words, half a million times.

: main ( -- n ) 0 500000 0 do s" 1 2 + dup * swap +" evaluate loop ;

main 4500000 <> throw
