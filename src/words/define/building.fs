\ Make a nameless word that behaves like one that CREATE made.
: noname-from ( xt -- ) noname create-from ;

\ Make the current definition findable, so that it can call itself by name.
: recursive ( -- ) reveal ; immediate compile-only

\ The same as COMPILE-ONLY.
: restrict ( -- ) compile-only ;

\ Internal: what the end of OPT: does.
: (opt) ( xt nt -- ) make-latest set-optimizer ;

\ Start the code ( xt -- ) that COMPILE, of the latest word runs instead.
: opt: ( -- ) latestnt ['] (opt) (:then) ;

\ Internal: what the end of COMPSEM: does.
: (compsem) ( xt nt -- ) make-latest set-compsem ;

\ Start the code that the latest word runs when it is met while compiling.
: compsem: ( -- ) latestnt ['] (compsem) (:then) ;

\ Internal: what the end of INTSEM: does.
: (intsem) ( xt nt -- ) dup name>string nextname name>interpret interpret/compile: ;

\ Start the code that the latest word runs when it is interpreted; while compiling it runs its present code.
: intsem: ( -- ) latestnt ['] (intsem) (:then) ;

\ Start a word by giving the code that compiles it.
: inline: ( "name" -- inline-sys ) (name) save-mem :noname ;

\ End an INLINE: word.
: ;inline ( inline-sys -- )
    postpone ; >r 2dup nextname : drop free throw r> execute postpone ; ; immediate compile-only
