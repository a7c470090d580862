\ What compiled code learns from an xt or a name token.

\ Data that is run through its xt, until it is hot and after.
: often ( xt -- sum ) 0 70000 0 do over execute + loop nip ;
: pair ( n "name" -- ) create , does> @ 1+ ;
3 pair three  2 constant two  variable cell0  5 value five  defer any  ' two is any
t{ ' three often  ' two often  ' five often  ' any often -> 280000 140000 350000 140000 }t
t{ ' cell0 execute -> cell0 }t
t{ 6 to five ' five execute  ' three is any ' any execute -> 6 4 }t

\ A new action takes effect through an xt that was taken before, whether the word is hot or not.
: doubled does> @ 2* ;
t{ 4 pair cold  ' cold dup execute swap doubled execute -> 5 8 }t
t{ 4 pair warm  ' warm dup often swap doubled often -> 350000 560000 }t
t{ create plain 7 ,  ' plain dup execute @ swap doubled execute -> 7 14 }t

\ The xt of a word that a marker has removed fails.
t{ marker back 9 pair nine ' nine  9 constant ten ' ten back catch swap catch -> -9 -9 }t
t{ marker back : named ; ' named back ' name>string catch nip -> -9 }t
t{ here ' name>string catch nip  ' dup 8 + ' name>interpret catch nip -> -9 -9 }t

\ Changes to a word show through a token that was taken before.
t{ : late ; latestnt dup immediate? swap immediate immediate? -> false true }t
t{ : dual 1 ; latestnt [: 2 ;] set-compsem name>compile execute -> 2 }t
t{ synonym twin dup  s" twin" find-name dup name>interpret swap name>string s" twin" str= -> ' dup true }t
t{ : first ; : second [ latestnt ] literal ; second name>link -> ' first }t
t{ ' three >does-code ' cold >does-code <>  ' two >does-code -> true 0 }t

\ DEFER! and DEFER@ follow a word's own method, and refuse a word without any.
variable elsewhere
to-table: table-of-cell ! +! @ !
:noname drop elsewhere ; table-of-cell to-class: redirected
t{ defer odd  ' odd  ' redirected set-to  ' dup over defer! defer@  elsewhere @ -> ' dup ' dup }t
t{ ' dup ' three ' defer! catch nip nip -> -32 }t

\ A walk through a list stops when it is told to, and sees what a marker has left.
wordlist constant list
: in-list ( "name" -- ) list set-current create definitions ;
: listed ( -- u ) 0 [: drop 1+ true ;] list traverse-wordlist ;
t{ listed  in-list a in-list b listed  marker back in-list c listed back listed -> 0 2 3 2 }t
t{ [: name>string drop c@ false ;] list traverse-wordlist -> 'b' }t

\ The search order refuses what is not a word list, and stays as it was.
: order-size ( -- n ) get-order dup >r 0 ?do drop loop r> ;
t{ here ' >order catch nip  here ' set-current catch nip  order-size -> -9 -9 3 }t
t{ list here 2 ' set-order catch nip nip nip  order-size -> -9 3 }t
t{ marker back wordlist back ' >order catch nip -> -9 }t
: emptied ( -- n1 n2 ) get-order n>r 0 set-order order-size list >order order-size nr> set-order ;
t{ emptied -> 0 1 }t
: overfull get-order n>r [: 300 0 do also loop ;] catch order-size nr> set-order ;
t{ overfull -> -49 256 }t

\ A walk takes the xts of words that reach their callers, but runs none of them.
: many-words list set-current 20000 0 do "w" nextname create loop definitions ;
get-current list set-current  : early r> drop ;  set-current  many-words
: visit ( u xt nt -- u2 xt true ) drop tuck execute swap true ;
t{ 0 ' 1+ ' visit list traverse-wordlist drop -> 20003 }t
