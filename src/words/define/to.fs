\ The xt that the deferred word xt1 runs.
: defer@ ( i*x xt1 -- xt2 ) dup (flags) (holds-cell) and if cell+ @ @ else (defer@) then ;

\ Make the deferred word xt1 run xt2.
: defer! ( i*x xt2 xt1 -- ) dup (flags) (holds-cell) and if cell+ @ ! else (defer!) then ;

\ Compile a call to what a deferred word runs now.
: defers ( "name" -- ) ' defer@ compile, ; immediate compile-only

\ The same as ACTION-OF.
: what's ( "name" -- xt ) ' defer@ ; comp' action-of drop set-compsem

\ The same as IS while compiling.
: [is] ( xt "name" -- ) postpone is ; immediate compile-only

\ The same as IS when interpreted.
: <is> ( xt "name" -- ) ' defer! ;

\ The same as VALUE.
: avalue ( addr "name" -- ) value ;

\ The same as VALUE: ADDR works on every value.
: varue ( x "name" -- ) value ;

\ Does nothing: ADDR works on every value.
: addressable: ( -- ) ;

\ Does nothing, even while compiling.
: [noop] ( -- ) ; immediate

\ Internal: what a child of TO-CLASS: runs.
: (to-class) ( i*x operation xt body -- j*x ) rot >r dup cell+ @ r> th >r perform r> perform ;

\ Start a nameless definition, and make a deferred word run it.
: :is ( "name" -- ) ' ['] defer! (:then) ;

\ Compile code that gives a deferred word back the action it has now.
: preserve ( "name" -- ) ' dup defer@ lit, lit, postpone defer! ; immediate compile-only

\ Run xt3 while the deferred word xt2 runs xt1.
: wrap-xt ( i*x xt1 xt2 xt3 -- j*x ) over dup defer@ swap 2>r -rot defer! catch 2r> defer! throw ;

\ Internal: what a word that FORWARD made runs.
: (forward) ( i*x addr -- j*x ) perform ;

\ Internal: print a word's name if FORWARD made it, and nothing has taken its place in its list.
: (.unresolved) ( wid nt -- wid )
    dup >does-code ['] (forward) = if 2dup name>string rot find-name-in over = if dup id. then then drop ;

\ Internal: the same for each word of a list.
: (.unresolved-in) ( wid -- ) dup ['] (.unresolved) map-wordlist drop ;

\ Print the names that FORWARD has promised, and that have no definition yet.
: .unresolved ( -- ) ['] (.unresolved-in) map-vocs ;
