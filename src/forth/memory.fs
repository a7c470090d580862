\ The null pointer.
0 constant nil

\ Copy a string to the heap.
: save-mem ( addr1 u -- addr2 u ) dup allocate throw swap 2dup 2>r move 2r> ;

\ Append bytes to data space.
: mem, ( addr u -- ) here over allot swap move ;

\ Copy a string to data space.
: save-mem-dict ( addr1 u -- addr2 u ) here over 2swap mem, ;

\ Make a block on the heap u bytes longer; addr is where those start.
: extend-mem ( addr1 u1 u -- addr addr2 u2 ) over + rot over resize throw rot over + swap rot ;

\ Free the block whose address and length are the pair at addr, and clear the pair.
: free-mem-var ( addr -- ) dup 2@ drop free throw 0 0 rot 2! ;

\ Fetch cell n.
: th@ ( addr n -- x ) th @ ;

\ Store cell n.
: th! ( x addr n -- ) th ! ;

\ Store x1, and give what was there.
: !@ ( x1 addr -- x2 ) dup @ -rot ! ;

\ Add n, and give what was there.
: +!@ ( n addr -- x ) dup @ -rot +! ;

\ The cells in n1 bytes.
: cell/ ( n1 -- n2 ) 3 arshift ;

\ The characters in n bytes.
: char/ ( n -- n ) ;

\ Step back one character.
: char- ( addr1 -- addr2 ) 1- ;

\ Round up to the largest alignment that anything needs.
: maxaligned ( addr1 -- addr2 ) aligned ;

\ Bring HERE to the largest alignment that anything needs.
: maxalign ( -- ) align ;

\ Round up to the boundary of a code field, which is that of a cell.
: cfaligned ( addr1 -- addr2 ) aligned ;

\ Bring HERE to the boundary of a code field.
: cfalign ( -- ) align ;

\ Round addr1 up to a multiple of n.
: *aligned ( addr1 n -- addr2 ) tuck + 1- over / * ;

\ Bring HERE to a multiple of n.
: *align ( n -- ) here swap *aligned here - allot ;

\ Fetch a byte, and extend its sign.
: sc@ ( addr -- n ) c@ c>s ;

\ Add n to the byte at addr.
: c+! ( n addr -- ) tuck c@ + swap c! ;

\ Fetch 64 bits.
: x@ ( addr -- x ) @ ;

\ Store 64 bits.
: x! ( x addr -- ) ! ;

\ Extend the sign of 64 bits, which changes nothing.
: x>s ( x -- n ) ;

\ The bytes in 16 bits.
2 constant /w

\ Fetch 16 bits, zero-extended.
: uw@ ( addr -- u ) w@ ;

\ Fetch 16 bits, and extend their sign.
: sw@ ( addr -- n ) w@ w>s ;

\ Add n to the 16 bits at addr.
: w+! ( n addr -- ) tuck w@ + swap w! ;

\ Append 16 bits to data space.
: w, ( x -- ) here 2 allot w! ;

\ Round up to a multiple of 2.
: waligned ( addr1 -- addr2 ) 2 naligned ;

\ Bring HERE to a multiple of 2.
: walign ( -- ) 2 *align ;

\ Reverse the order of the low 2 bytes, and clear the others.
: w>< ( u1 -- u2 ) x>< 48 rshift ;

\ Convert 16 bits to or from big-endian order.
: wbe ( u1 -- u2 ) w>< ;

\ Convert 16 bits to or from little-endian order, which changes nothing.
: wle ( u -- u ) ;

\ Fetch 16 big-endian bits.
: be-uw@ ( addr -- u ) w@ wbe ;

\ Fetch 16 little-endian bits.
: le-uw@ ( addr -- u ) w@ ;

\ Store 16 big-endian bits.
: be-w! ( x addr -- ) swap wbe swap w! ;

\ Store 16 little-endian bits.
: le-w! ( x addr -- ) w! ;

\ The bytes in 32 bits.
4 constant /l

\ Fetch 32 bits, zero-extended.
: ul@ ( addr -- u ) l@ ;

\ Fetch 32 bits, and extend their sign.
: sl@ ( addr -- n ) l@ l>s ;

\ Add n to the 32 bits at addr.
: l+! ( n addr -- ) tuck l@ + swap l! ;

\ Append 32 bits to data space.
: l, ( x -- ) here 4 allot l! ;

\ Round up to a multiple of 4.
: laligned ( addr1 -- addr2 ) 4 naligned ;

\ Bring HERE to a multiple of 4.
: lalign ( -- ) 4 *align ;

\ Reverse the order of the low 4 bytes, and clear the others.
: l>< ( u1 -- u2 ) x>< 32 rshift ;

\ Convert 32 bits to or from big-endian order.
: lbe ( u1 -- u2 ) l>< ;

\ Convert 32 bits to or from little-endian order, which changes nothing.
: lle ( u -- u ) ;

\ Fetch 32 big-endian bits.
: be-ul@ ( addr -- u ) l@ lbe ;

\ Fetch 32 little-endian bits.
: le-ul@ ( addr -- u ) l@ ;

\ Store 32 big-endian bits.
: be-l! ( x addr -- ) swap lbe swap l! ;

\ Store 32 little-endian bits.
: le-l! ( x addr -- ) l! ;

\ The bytes in 64 bits.
8 constant /x

\ Fetch 64 bits, zero-extended.
: ux@ ( addr -- u ) x@ ;

\ Fetch 64 bits, and extend their sign.
: sx@ ( addr -- n ) x@ x>s ;

\ Append 64 bits to data space.
: x, ( x -- ) here 8 allot x! ;

\ Round up to a multiple of 8.
: xaligned ( addr1 -- addr2 ) 8 naligned ;

\ Bring HERE to a multiple of 8.
: xalign ( -- ) 8 *align ;

\ Convert 64 bits to or from big-endian order.
: xbe ( u1 -- u2 ) x>< ;

\ Convert 64 bits to or from little-endian order, which changes nothing.
: xle ( u -- u ) ;

\ Fetch 64 big-endian bits.
: be-ux@ ( addr -- u ) x@ xbe ;

\ Fetch 64 little-endian bits.
: le-ux@ ( addr -- u ) x@ ;

\ Store 64 big-endian bits.
: be-x! ( x addr -- ) swap xbe swap x! ;

\ Store 64 little-endian bits.
: le-x! ( x addr -- ) x! ;

\ Fetch 64 bits as an unsigned double.
: xd@ ( addr -- ud ) @ 0 ;

\ Store the low 64 bits of a double.
: xd! ( ud addr -- ) nip ! ;

\ Extend the sign of the low 64 bits of a double.
: xd>s ( xd -- d ) drop s>d ;

\ Append the low 64 bits of a double to data space.
: xd, ( ud -- ) drop , ;

\ Keep only the bits of x in the cell at addr.
: and! ( x addr -- ) tuck @ and swap ! ;

\ Set the bits of x in the cell at addr.
: or! ( x addr -- ) tuck @ or swap ! ;
