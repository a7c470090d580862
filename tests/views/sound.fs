\ `check` must judge each of these definitions, and report none.
: lookup ( n -- x true | false ) dup 0< if drop false else 2* true then ;
: found ( n -- x ) lookup 0= if 0 then ;
: text ( n -- 0 | c-addr u ) if s" yes" else 0 then ;
: show ( n -- ) text ?dup if type then ;
: nil<> ( x -- flag ) 0 <> ;
: shown ( n -- ) text dup nil<> if type else drop then ;
: positive ( n -- n ) dup 0< if drop -24 throw then ;
: checked ( n -- n ) dup 0< if drop true abort" negative" then ;
: widen ( n -- d ) s>d ;
: rotate ( a b c d -- b c d a ) 3 roll ;
: square ( r1 -- r2 ) fdup f* ;
: convert ( n -- ) ( F: -- r ) s>f ;
: either ( F: r -- ; n -- = Drop both; says nothing more ) fdrop drop ;
: named ( n "name" -- ) constant ;
: bare ( n name -- ) constant ;
: prose ( x -- Drop the top item ) drop ;
: array ( n "name" -- ) create cells allot does> ( i -- addr ) swap cells + ;
defer compare-items ( a b -- n )
: less? ( a b -- flag ) compare-items 0< ;
: method ( "name" -- ) create 0 , does> ( ... -- ... ) @ execute ;
method size ( object -- n )
: empty? ( object -- flag ) size 0= ;
: safely ( n -- ior ) ['] show catch ;
: factorial ( n -- n! ) dup 1 > if dup 1- recurse * then ;
: three ( -- a b c ) 3 0 do i loop ;
: bits ( n -- x ) 1 and case 0 of 10 endof 1 of 11 endof endcase ;
: twice-tested ( flag -- ) dup >r if 5 then r> if drop then ;
: below
    ( a b -- flag ) < ;
: sum {: a b | c -- n :} a b + ;
: known? ( c-addr u -- flag ) forth-wordlist search-wordlist dup if nip then ;
