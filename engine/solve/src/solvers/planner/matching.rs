//! The cheapest way to give each token a target of its own: the Hungarian method.

/// The cost of a pair that cannot be matched.
pub const NEVER: u8 = u8::MAX;

#[derive(Default)]
pub struct Matching {
    /// By column, its dual value and its row.
    prices: Vec<i32>,
    owners: Vec<Option<usize>>,
    /// By column, for the shortest augmenting path.
    slack: Vec<i32>,
    before: Vec<Option<usize>>,
    columns: Vec<usize>,
}

const INFINITE: i32 = 1 << 20;

fn widen(cost: u8) -> i32 {
    if cost == NEVER { INFINITE } else { cost.into() }
}

impl Matching {
    /// The least total cost, if all `rows` can be matched.
    pub fn solve(&mut self, rows: &[&[u8]]) -> Option<i32> {
        let width = rows.first().map_or(0, |row| row.len());
        self.prices = vec![0; width];
        self.owners = vec![None; width];
        for row in 0..rows.len() {
            self.augment(rows, row)?;
        }
        let costs = self.owners.iter().enumerate();
        Some(costs.filter_map(|(column, row)| Some(widen(rows[(*row)?][column]))).sum())
    }

    /// A row's least cost at the present prices. If one row is replaced, the total changes by
    /// about the difference of these.
    pub fn reduced(&self, row: &[u8]) -> i32 {
        let costs = row.iter().zip(&self.prices);
        costs.map(|(&cost, price)| widen(cost) + price).min().unwrap_or(0)
    }

    fn augment(&mut self, rows: &[&[u8]], row: usize) -> Option<()> {
        let Self { prices, owners, slack, before, columns } = self;
        slack.clear();
        slack.extend(rows[row].iter().zip(&*prices).map(|(&cost, price)| widen(cost) + price));
        before.clear();
        before.resize(prices.len(), None);
        columns.clear();
        columns.extend(0..prices.len());
        // The first `done` of `columns` are settled.
        let mut done = 0;
        let mut last = loop {
            let rank = |column: usize| 2 * slack[column] + i32::from(owners[column].is_some());
            let nearest = (done..columns.len()).min_by_key(|&index| rank(columns[index]))?;
            columns.swap(done, nearest);
            let column = columns[done];
            if slack[column] > INFINITE / 2 {
                return None;
            }
            let Some(owner) = owners[column] else { break column };
            done += 1;
            let base = slack[column] - widen(rows[owner][column]) - prices[column];
            for &other in &columns[done..] {
                let through = base + widen(rows[owner][other]) + prices[other];
                if through < slack[other] {
                    (slack[other], before[other]) = (through, Some(column));
                }
            }
        };
        columns[..done].iter().for_each(|&column| prices[column] += slack[last] - slack[column]);
        while let Some(previous) = before[last] {
            owners[last] = owners[previous];
            last = previous;
        }
        owners[last] = Some(row);
        Some(())
    }
}
