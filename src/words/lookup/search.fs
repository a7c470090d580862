\ Make the Forth word list the one that is searched first.
0 constant forth ( -- )

\ Make the few words that ONLY leaves the ones that are searched first.
0 constant root ( -- )

\ Make the word list for a program's editor, which starts empty, the one that is searched first.
0 constant editor ( -- )

\ Make the answers to ENVIRONMENT? the words that are searched first.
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

\ Internal: throw unless x is a wid, which is a closure with a certain action.
: (check-wid) ( x -- ) dup if dup 2 th@ ['] (rec-wordlist) = if drop exit then then (not-a-wid) ;

\ Choose the list for new words.
: set-current ( wid -- ) dup (check-wid) current ! ;

\ Internal: the number of lists that are searched after the first, followed by them, the last one first.
0 constant (other-lists)

\ Internal: how many lists the search order can hold.
0 constant (longest-order)

\ Internal: put wid, or 0, into CONTEXT, with n other lists.
: (order!) ( wid n -- ) (other-lists) ! context ! -1 (seen-context) ! ;

\ Add a list to the order, to be searched first.
: >order ( wid -- )
    dup (check-wid) context @ 0= if 0 (order!) exit then
    (other-lists) @ 1+ dup (longest-order) = -49 and throw
    context @ (other-lists) third th ! (order!) ;

\ Remove the list that is searched first.
: previous ( -- ) (other-lists) @ dup 0= -50 and throw (other-lists) over th@ swap 1- (order!) ;

\ The search order; wid1 is searched first.
: get-order ( -- widn ... wid1 n )
    (other-lists) cell+ (other-lists) @ cells bounds ?do i @ cell +loop
    context @ dup if (other-lists) @ 1+ then ;

\ Set the search order; -1 stands for the least one.
: set-order ( widn ... wid1 n -- )
    dup -1 = if drop [ ' root >body ] literal dup 2 then
    dup 0= if 0 (order!) exit then
    dup 0< -50 and throw  dup (longest-order) > -49 and throw  dup 1+ depth >= -4 and throw
    dup 0 do i 1+ pick (check-wid) loop
    1- dup >r (order!) r> begin dup while tuck (other-lists) swap th ! 1- repeat drop ;

\ Run xt ( nt -- flag ) on each word of a list, newest first, until it gives false.
: traverse-wordlist ( i*x xt wid -- j*x )
    (newest-in) begin dup while 2>r 2r@ swap execute if 2r> name>link else 2r> drop 0 then repeat 2drop ;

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

\ Run xt ( wid -- ) on each word list.
: map-vocs ( i*x xt -- j*x ) 0 begin dup (nth-list) ?dup while -rot 2dup 2>r drop execute 2r> 1+ repeat 2drop ;

\ Internal: add a word to a stack if its name has a text in it.
: (matching) ( stack addr u nt -- stack addr u )
    dup >r name>string 2over search nip nip if r@ fourth >stack then rdrop ;

\ List the words of the list that is searched first, oldest first; with a text, those that have it in their names.
: mwords ( "text" -- )
    {: | w^ found :} found parse-name context @ ['] (matching) map-wordlist drop 2drop
    begin found stack> ?dup while id. repeat  found $free ;

\ Look up a name in the search order: the xt and 1 if immediate, else -1; or only 0.
: sfind ( addr u -- 0 | xt n )
    find-name dup 0= ?exit  dup name>compile ['] execute = 2* invert >r
    state @ if nip else drop name>interpret then r> ;
