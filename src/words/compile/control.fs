\ Leave the definition if the flag is zero.
: 0exit ( flag -- ) ]] 0= ?exit [[ ; immediate compile-only

\ Discard the top control-flow item.
: cs-drop ( C: dest -- ) drop ;

\ Copy the control-flow item that lies u places down.
: cs-pick ( C: xu ... x0 u -- xu ... x0 xu ) pick ;

\ Move the control-flow item that lies u places down to the top.
: cs-roll ( C: xu ... x0 u -- ... x0 xu ) roll ;

\ Swap the top two control-flow items.
: but ( C: x1 x2 -- x2 x1 ) swap ; immediate compile-only

\ Copy the top control-flow item.
: yet ( C: dest -- dest dest ) dup ; immediate compile-only
