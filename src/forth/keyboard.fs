\ Is the keyboard event a character of one byte?
: ekey>char ( x -- x false | char true ) dup 256 u< ;

\ Is the keyboard event a character?
: ekey>xchar ( x -- x false | xchar true ) dup k-left u< ;

\ Is the keyboard event a special key?
: ekey>fkey ( x -- x false | u true ) ekey>xchar 0= ;

\ What EKEY gives for the left arrow.
$80000000 constant k-left

\ What EKEY gives for the right arrow.
$80000001 constant k-right

\ What EKEY gives for the up arrow.
$80000002 constant k-up

\ What EKEY gives for the down arrow.
$80000003 constant k-down

\ What EKEY gives for Home.
$80000004 constant k-home

\ What EKEY gives for End.
$80000005 constant k-end

\ What EKEY gives for Page Up.
$80000006 constant k-prior

\ What EKEY gives for Page Down.
$80000007 constant k-next

\ What EKEY gives for Insert.
$80000008 constant k-insert

\ What EKEY gives for Delete.
$80000009 constant k-delete

\ What EKEY gives for F1.
$8000000B constant k-f1

\ What EKEY gives for F2.
$8000000C constant k-f2

\ What EKEY gives for F3.
$8000000D constant k-f3

\ What EKEY gives for F4.
$8000000E constant k-f4

\ What EKEY gives for F5.
$8000000F constant k-f5

\ What EKEY gives for F6.
$80000010 constant k-f6

\ What EKEY gives for F7.
$80000011 constant k-f7

\ What EKEY gives for F8.
$80000012 constant k-f8

\ What EKEY gives for F9.
$80000013 constant k-f9

\ What EKEY gives for F10.
$80000014 constant k-f10

\ What EKEY gives for F11.
$80000015 constant k-f11

\ What EKEY gives for F12.
$80000016 constant k-f12

\ The same as K-F1.
$8000000B constant k1

\ The same as K-F2.
$8000000C constant k2

\ The same as K-F3.
$8000000D constant k3

\ The same as K-F4.
$8000000E constant k4

\ The same as K-F5.
$8000000F constant k5

\ The same as K-F6.
$80000010 constant k6

\ The same as K-F7.
$80000011 constant k7

\ The same as K-F8.
$80000012 constant k8

\ The same as K-F9.
$80000013 constant k9

\ The same as K-F10.
$80000014 constant k10

\ The same as K-F11.
$80000015 constant k11

\ The same as K-F12.
$80000016 constant k12

\ The bit that EKEY adds to a special key while Shift is held.
$10000000 constant k-shift-mask

\ The bit that EKEY adds to a special key while Alt is held.
$20000000 constant k-alt-mask

\ The bit that EKEY adds to a special key while Ctrl is held.
$40000000 constant k-ctrl-mask
