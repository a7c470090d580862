\ Search order and name tokens.

: prints? ( addr u xt -- flag ) >string-execute str= ;

t{ get-order -> ' root >wordlist forth-wordlist dup 3 }t

vocabulary fruit
also fruit definitions  1 constant apple  2 constant dup  3 constant pear immediate
t{ apple dup -> 1 2 }t
t{ s" fruit Forth Forth Root     fruit " ' order prints? -> true }t
t{ s\" \npear dup apple " ' words prints? -> true }t
previous definitions
' fruit >wordlist constant fruits
t{ [defined] apple 5 dup -> false 5 5 }t
t{ s" APPLE" fruits search-wordlist swap execute -> -1 1 }t
t{ s" pear" fruits search-wordlist nip s" plum" fruits search-wordlist -> 1 0 }t
t{ 0 [: drop 1+ true ;] fruits traverse-wordlist -> 3 }t
t{ 0 [: drop 1+ false ;] fruits traverse-wordlist -> 1 }t
t{ 0 fruits [: name>string nip + ;] map-wordlist -> 12 }t
t{ s" pear" fruits find-name-in name>link name>string s" dup" str= -> true }t
in fruit create plum
t{ s" plum" fruits find-name-in 0<> s" plum" find-name -> true 0 }t

\ Programs store into CONTEXT and CURRENT.
t{ also fruits context ! apple previous -> 1 }t
fruits current !  4 constant quince  definitions
t{ s" quince" fruits find-name-in name>interpret execute -> 4 }t

\ Case matters in a table.
table constant exact
exact set-current  1 constant Ab  2 constant aB  definitions
t{ s" Ab" exact find-name-in execute s" ab" exact find-name-in -> 1 0 }t

: only-finds ( addr u -- flag ) 2>r get-order 2r> only find-name 0<> >r set-order r> ;
t{ s" forth" only-finds s" set-order" only-finds s" dup" only-finds -> true true false }t
t{ :noname get-order seal get-order 2>r set-order 2r> ; execute -> forth-wordlist 1 }t
t{ :noname get-order 2>r 2>r [: begin previous again ;] catch 2r> 2r> set-order ; execute -> -50 }t
t{ :noname get-order 2>r 2>r [: begin also again ;] catch 2r> 2r> set-order ; execute -> -49 }t
t{ 1 ' >order catch nip here ' set-current catch nip -> -9 -9 }t

\ Name tokens
t{ s" if" find-name name>compile -> ' if ' execute }t
t{ s" dup" find-name name>compile -> ' dup ' compile, }t
t{ s" if" find-name dup immediate? swap compile-only? -> true true }t
t{ ' dup >name name>string s" dup" str= :noname ; >name 5 >name -> true 0 0 }t
t{ ' swap look -> ' swap true }t
t{ : newest ; latest latestxt -> ' newest dup }t
t{ :noname ; latestxt = latest -> true 0 }t
: strings [ comp' s" postpone, ] ; immediate
t{ :noname strings abc" ; execute nip -> 3 }t

\ Short names that differ in one place only
1 constant aab  2 constant abb  3 constant aaaab  4 constant aaabb  5 constant aaaaaaaab
t{ AAB abb aaaab AAAbb aaaaaaaaB -> 1 2 3 4 5 }t
