\ ALLOCATE and FREE of small blocks, as binary trees.

: tree ( depth -- node )
    dup 0= if exit then
    1- dup recurse swap recurse 2 cells allocate throw dup >r 2! r> ;

: felled ( node -- count ) dup 0= if exit then dup 2@ rot free throw recurse swap recurse + 1+ ;

: main ( -- n ) 0 300 0 do 16 tree felled + loop ;

main 19660500 <> throw
