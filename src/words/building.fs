\ Make the next definition nameless; LATESTXT gives its xt.
: noname ( -- ) 0 0 nextname ;

\ Make a nameless word that behaves like one that CREATE made.
: noname-from ( xt -- ) noname create-from ;

\ Make the current definition findable, so that it can call itself by name.
: recursive ( -- ) reveal ; immediate compile-only

\ The same as COMPILE-ONLY.
: restrict ( -- ) compile-only ;

\ Internal: start a nameless definition, and give its xt to xt.
: (attach:) ( xt -- ) >r latestnt >r :noname r> make-latest r> execute ;

\ Start the code ( xt -- ) that COMPILE, of the latest word runs instead.
: opt: ( -- ) ['] set-optimizer (attach:) ;

\ Start the code that the latest word runs when it is met while compiling.
: compsem: ( -- ) ['] set-compsem (attach:) ;

\ Internal: the xt that compiles the word which INLINE: is defining.
variable (inliner)

\ Start a word by giving the code that compiles it.
: inline: ( "name" -- ) (name) save-mem :noname (inliner) ! ;

\ End an INLINE: word.
: ;inline ( -- )
    postpone ; 2dup nextname : drop free throw (inliner) perform postpone ; ; immediate compile-only
