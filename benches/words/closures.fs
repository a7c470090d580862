\ Making, running and freeing closures.

: apply ( n xt -- n2 ) execute ;
: add-by-local ( n1 n2 -- n ) [{: n :}l n + ;] apply ;
: add-by-heap ( n1 n2 -- n ) [n:h + ;] dup >r apply r> free-closure ;

: main ( -- n ) 0 10000000 0 do i add-by-local i add-by-heap loop ;

main 99999990000000 <> throw
