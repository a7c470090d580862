//! A Rust program whose pricing rules are a Forth script. Run it with `cargo run --example pricing`.

use pathforth::{Error, Forth};
use std::collections::HashMap;

const RULES: &str = r#"
    : percent ( cents n -- cents2 ) 100 */ ;
    : bulk ( cents count -- cents2 ) 10 >= if 85 percent then ;
    : total ( addr u count -- cents ) >r  over >r unit-price r> free throw  r@ *  r> bulk ;
"#;

fn main() -> Result<(), Error> {
    let prices = HashMap::from([("tea", 450), ("scone", 280)]);
    let mut forth = Forth::new()?;
    forth.define("unit-price", move |stacks| {
        // SAFETY: the rules pass on the string that they were given.
        let name = String::from_utf8_lossy(&unsafe { stacks.pop_bytes() }?).into_owned();
        let price = prices.get(&*name).ok_or_else(|| Error::throw(1, format!("we sell no {name}")))?;
        stacks.push(*price)
    })?;
    // SAFETY: the rules are ours, and store nothing.
    unsafe { forth.evaluate(RULES) }?;

    for (item, count) in [("tea", 2), ("scone", 12), ("caviar", 1)] {
        forth.stacks().push_bytes(item)?;
        forth.push(count)?;
        // SAFETY: as above.
        match unsafe { forth.call("total") } {
            Ok(()) => println!("{count} x {item}: {} cents", forth.pop()?),
            Err(error) => println!("{count} x {item}: {error}"),
        }
    }
    Ok(())
}
