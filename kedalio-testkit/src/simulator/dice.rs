//! The simulator's source of random choices, fed by a seed or by a fuzzer.

pub struct Dice {
    rolls: Box<dyn Iterator<Item = u16>>,
    /// Whether the numbers have run out, so that every roll is zero.
    pub is_exhausted: bool,
}

impl Dice {
    pub fn new(rolls: impl Iterator<Item = u16> + 'static) -> Self {
        Self { rolls: Box::new(rolls), is_exhausted: false }
    }

    pub fn below(&mut self, count: usize) -> usize {
        let roll = self.rolls.next();
        self.is_exhausted = roll.is_none();
        usize::from(roll.unwrap_or(0)) % count
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub(crate) fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// One of `items`, if there are any.
    pub(crate) fn any<T: Clone>(&mut self, items: impl IntoIterator<Item = T>) -> Option<T> {
        let items = Vec::from_iter(items);
        (!items.is_empty()).then(|| self.pick(&items))
    }

    /// Nothing, or in one case of `count` one of `items`.
    pub(crate) fn seldom<T: Clone>(&mut self, count: usize, items: &[T]) -> Option<T> {
        self.one_in(count).then(|| self.pick(items))
    }
}
