\ Values, deferred words, and building words piece by piece.

: fails ( addr u -- n ) ['] evaluate catch dup if nip nip then ;

5 value five
t{ 6 to five 2 +to five five addr five @ -> 8 8 }t
defer action
t{ ' + is action 1 2 action action-of action -> 3 ' + }t
t{ ' - ' action defer! ' action defer@ -> ' - }t
:is action defers action negate ;
t{ 1 3 action -> 2 }t
t{ s" to dup" fails -> -32 }t

t{ s" two words" nextname 2 constant s" two words" find-name execute -> 2 }t
t{ noname create 7 , latestxt execute @ -> 7 }t
' + alias plus  ' [ alias stop
t{ 1 2 plus ' stop immediate? -> 3 false }t
synonym when if  synonym number five
t{ 1 to number :noname number when 2 then ; execute -> 2 }t
: countdown recursive dup if 1- countdown then ;
t{ 5 countdown -> 0 }t
: inside ; compile-only
t{ s" inside" fails -> -14 }t
t{ variable place ' place >body body> -> ' place }t

:noname 1 ; :noname 2 lit, ; interpret/compile: either
t{ either :noname either ; execute ' either execute -> 1 2 1 }t
: dual 1 ; compsem: 3 lit, ;
t{ dual :noname dual ; execute -> 1 3 }t

: scaler ( n "name" -- ) ( F: r -- ) 1 1 const-does> f>s * + ;
3 4e scaler plus-twelve
t{ 1 plus-twelve :noname 2 plus-twelve ; execute -> 13 14 }t

variable optimised
: double 2* ; opt: drop 1 optimised +! postpone 2* ;
t{ :noname double double ; 3 swap execute optimised @ -> 12 2 }t
inline: triple 3 lit, postpone * ;inline
t{ 2 triple :noname 3 triple ; execute -> 6 9 }t

\ A kind of value that holds a byte.
to-table: byte-table c! c+!
' >body byte-table to-class: byte-to
create byte-model  ' c@ set-does>  ' byte-to set-to
: byte-value ['] byte-model create-from reveal c, ;
7 byte-value seven
t{ seven 257 to seven seven 2 +to seven seven -> 7 1 3 }t
t{ :noname 9 to seven seven addr seven c@ ; execute -> 9 9 }t
t{ s" action-of seven" fails -> -21 }t
t{ 4 0 ' seven byte-to seven -> 4 }t

\ Any word can be the method: it gets the operation and the xt.
create watched  :noname drop ; ' watched make-latest set-to
t{ to watched +to watched action-of watched is watched addr watched -> 0 1 2 3 4 }t

\ Stand-ins for Gforth's libraries
require random.fs
require mini-oof.fs
object class  cell var legs  method noise  end-class animal
animal class  cell var tricks  end-class dog
:noname legs @ ; animal defines noise
:noname [ animal :: noise ] 10 * ; dog defines noise
t{ animal new 2 over legs ! noise  dog new 4 over legs ! 1 over tricks ! noise -> 2 40 }t

\ A word that outlives its action is plain data again.
create survivor  marker gone
:noname drop 1 ; ' survivor make-latest set-does>  [: drop 2 lit, ;] set-optimizer
t{ survivor gone survivor :noname survivor ; execute -> 1 ' survivor >body dup }t
