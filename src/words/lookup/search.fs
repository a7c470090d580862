\ Make the Forth word list the one that is searched first.
0 constant forth ( -- )

\ Make the few words that ONLY leaves the ones that are searched first.
0 constant root ( -- )

\ Make the program's own answers to ENVIRONMENT? the words that are searched first.
0 constant environment ( -- )

\ The list of the built-in words.
: forth-wordlist ( -- wid ) [ ' forth >body ] literal ;

\ The list in which a program can add answers to ENVIRONMENT?.
: environment-wordlist ( -- wid ) [ ' environment >body ] literal ;

\ The word list of a vocabulary.
: >wordlist ( xt -- wid ) >body ;

\ Make a word list in which case matters.
: cs-wordlist ( -- wid ) table ;

\ The list for new words.
: get-current ( -- wid ) current @ ;

\ Put new words into the list that is searched first.
: definitions ( -- ) context @ set-current ;

\ Double the list that is searched first, so that a vocabulary can replace it.
: also ( -- ) context @ >order ;

\ Search only the root words.
: only ( -- ) -1 set-order ;

\ Keep only the list that is searched first.
: seal ( -- ) context @ 1 set-order ;

\ List the words of the list that is searched first.
: words ( -- ) context @ wordlist-words ;

\ The same as WORDS.
: vlist ( -- ) words ;

\ Run xt ( nt -- ) on each word of a list, newest first.
: map-wordlist ( i*x wid xt -- j*x ) swap ['] (visit) swap traverse-wordlist drop ;

\ Internal: run xt on a name token, and go on.
: (visit) ( i*x xt nt -- j*x xt true ) swap dup >r execute r> true ;

\ Run a defining word so that its definition goes into a word list.
: in-wordlist ( i*x wid "defining-word" -- j*x )
    get-current >r set-current ['] (parse-and-run) catch r> set-current throw ;

\ Internal: run the next word of the input.
: (parse-and-run) ( i*x "name" -- j*x ) ' execute ;

\ Run a defining word so that its definition goes into a vocabulary.
: in ( i*x "vocabulary" "defining-word" -- j*x ) ' >wordlist in-wordlist ;
