\ Strings, strings on the heap, and extended characters.
create room 64 allot
: filled ( -- addr ) s" abcdef" room place room 1+ ;
: room= ( addr u -- flag ) room count str= ;

t{ s" ab" s" b" compare s" ab" s" a" compare s" " s" " compare s\" \xFF" s" a" compare -> -1 1 0 1 }t
t{ s" aB" s" Ab" capscompare s" a" s" B" capscompare s" a" s" b" str< -> 0 -1 true }t
t{ s" abcab" s" ca" search rot c@ s" ab" s" x" search rot c@ -> 3 true 'c' 2 false 'a' }t
t{ s" abc" s" " search rot drop s" xAB" s" aB" capssearch rot drop -> 3 true 2 true }t
t{ s" abc" s" ab" string-prefix? s" a" s" ab" string-prefix? s" abc" s" AB" capsstring-prefix? -> true false true }t
t{ s" abc" s" bc" string-suffix? s" c" s" bc" string-suffix? -> true false }t
t{ s" a  " -trailing nip s"  " -trailing nip s" aab" 'a' skip nip s" aab" 'b' scan nip s" a" 'b' scan nip -> 1 0 1 1 0 }t
t{ s" a/b/c" '/' scan-back nip 10 5 2 /string 10 5 -1 /string 10 5 9 safe/string -> 4 12 3 9 6 15 0 }t
t{ 'a' toupper 'z' toupper '{' toupper '`' toupper -> 'A' 'Z' '{' '`' }t
t{ 0 5 s" a" ' compare catch nip nip nip nip -> -9 }t

t{ filled dup 2 + 4 cmove s" ababab" room= filled dup 2 + swap 4 cmove s" cdefef" room= -> true true }t
t{ filled dup 2 + 4 cmove> s" ababcd" room= filled dup 2 + swap 4 cmove> s" efefef" room= -> true true }t
t{ filled dup 0 cmove filled dup 0 cmove> filled 2 blank s"   cdef" room= -> true }t
t{ s" xy" filled 6 insert s" xyabcd" room= filled 6 2 delete s" cdef  " room= -> true true }t
t{ filled drop s" gh" room +place s" abcdefgh" room= -> true }t
t{ here ," abc" count s" abc" str= : kept [ s" abc" ] sliteral ; kept s" abc" str= -> true true }t
t{ s" ab" s" cd" s+ s" e" append 2dup s" abcde" str= nip swap free -> true 0 }t

: substituted ( addr u -- n ) room 1+ 63 substitute -rot room c! drop ;
s" world" s" Who" replaces
t{ s" %who%, 5%% %x% %" substituted s" world, 5% %x% %" room= -> 1 true }t
t{ s" %who%" room 4 substitute nip nip -> -78 }t
t{ s" 5% %who%" pad unescape substituted s" 5% %who%" room= -> 0 true }t

$variable text
: text= ( addr u -- flag ) text $@ str= ;
t{ text $@ text $@len -> 0 0 0 }t
t{ s" ad" text $! s" bc" text 1 $ins 'e' text c$+! s" abcde" text= -> true }t
t{ text $@ 1 /string text $! text $@ text $+! text $@ text $+! s" bcdebcdebcdebcde" text= -> true }t
t{ text 1 13 $del text 2 9 $del s" XY" text 1 $over s" bXY" text= -> true }t
t{ s" a,b,c" ',' $split s" b,c" str= -rot s" a" str= s" a" ',' $split nip rot drop -> true true 1 0 }t
t{ s" a,,bc" text $! text ',' ' nip $iter text $free text @ -> 1 0 2 0 }t
t{ 1 text >stack 2 text >stack text stack> text stack> text stack> -> 2 1 0 }t

$[]variable texts
t{ s" b" 2 texts $[]! s" c" 2 texts $[]+! s" d" texts $+[]! texts $[]# texts ' nip $[]map -> 4 0 0 2 1 }t
t{ 2 texts $[]@ s" bc" str= 9 texts $[]@ texts $[]free texts @ -> true 0 0 0 }t

: encoded ( xc -- addr u ) room tuck xc!+ over - ;
t{ $7F xc-size $80 xc-size $800 xc-size $10000 xc-size -> 1 2 3 4 }t
t{ $E9 encoded s" é" str= $20AC encoded s" €" str= $1F600 encoded s" 😀" str= -> true true true }t
t{ s" aé€😀" drop xc@+ swap xc@+ swap xc@+ swap xc@ -> 'a' $E9 $20AC $1F600 }t
t{ s" €😀" over xchar+ third - -rot over + xchar- swap - -> 3 3 }t
t{ s" €😀" +x/string nip s" €😀" x\string- nip s" €" x-size s" €" 1- x-size -> 4 3 3 2 }t
t{ s" a€" -trailing-garbage nip s" a€" 1- -trailing-garbage nip s" a" -trailing-garbage nip -> 4 1 1 }t
t{ $20AC room 2 xc!+? $20AC room 3 xc!+? -> room 2 false room 3 + 0 true }t
t{ s\" \xC3x" drop ' xc@ catch nip s\" \x80" drop ' xc@ catch nip -> -77 -77 }t
t{ s\" a漢\u0301" x-width <# $20AC xhold 0 0 #> s" €" str= here $E9 xc, xc@ -> 3 true $E9 }t

\ MOVE and FILL of every short length, at every overlap, touch exactly their bytes.
: numbered ( -- ) 64 0 do i room i + c! loop ;
: moves? {: to u -- flag :}
    numbered room 20 + room to + u move
    true 64 0 do i dup to dup u + within if to - 20 + then room i + c@ = and loop ;
: fills? {: u -- flag :}
    numbered room 3 + u $1FF fill true 64 0 do i dup 3 dup u + within or $FF and room i + c@ = and loop ;
: all-short ( -- flag ) true 20 0 do i fills? and 41 0 do i j moves? and loop loop ;
t{ all-short -> true }t
t{ 0 room 8 ' move catch nip nip nip room 0 3 ' move catch nip nip nip 0 0 0 move -> -9 -9 }t

\ The stack is memory too.
: shifted ( x1 x2 x3 -- x2 x3 x3 ) sp@ dup cell+ 2 cells move ;
t{ 1 2 3 shifted -> 2 3 3 }t
: blanked ( x1 x2 -- 0 0 ) sp@ 2 cells 0 fill ;
t{ 1 2 blanked -> 0 0 }t
