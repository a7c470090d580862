\ Turn a count and a size of elements into what MEM+DO and MEM-DO take.
: array>mem ( u1 size -- u2 size ) tuck * swap ;

\ Internal: the parameters of MEM+DO.
: (upward) ( addr u stride -- limit start step ) >r bounds r> ;

\ Internal: the parameters of MEM-DO.
: (downward) ( addr u stride -- limit start step ) negate >r over + r@ + r> ;

\ The limit of the innermost counted loop, less its index.
: delta-i ( -- n ) ( R: limit index -- limit index ) ]] i' i - [[ ; immediate compile-only
