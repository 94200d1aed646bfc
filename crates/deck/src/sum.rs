//! Combines many equations into one multiscalar multiplication, with one term for each distinct
//! point.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use curve25519_dalek::constants::RISTRETTO_BASEPOINT_POINT;
use curve25519_dalek::traits::{IsIdentity, VartimeMultiscalarMul};
use curve25519_dalek::{RistrettoPoint, Scalar};

use crate::generators::BASES;
use crate::point::{Point, Word};

/// A sum of scalar multiples of points, in which points with the same encoding share one term.
pub(crate) struct LinearCombination<'a, P> {
    slots: HashMap<&'a Word, usize>,
    scalars: Vec<Scalar>,
    points: Vec<&'a P>,
}

impl<'a, P: VartimeMultiscalarMul<Point = P> + Clone> LinearCombination<'a, P> {
    pub fn with_capacity(points: usize) -> Self {
        Self {
            slots: HashMap::with_capacity(points),
            scalars: Vec::with_capacity(points),
            points: Vec::with_capacity(points),
        }
    }

    /// Adds a multiple of a point that other equations may use too.
    pub fn add_shared_term(&mut self, scalar: Scalar, bytes: &'a Word, point: &'a P) {
        match self.slots.entry(bytes) {
            Entry::Occupied(slot) => self.scalars[*slot.get()] += scalar,
            Entry::Vacant(slot) => {
                slot.insert(self.points.len());
                self.push(scalar, point);
            }
        }
    }

    /// Adds a multiple of a point that only this equation uses.
    pub fn push(&mut self, scalar: Scalar, point: &'a P) {
        self.scalars.push(scalar);
        self.points.push(point);
    }

    /// Evaluates the sum in variable time. The scalars must be public.
    pub fn vartime_total(self) -> P {
        P::vartime_multiscalar_mul(self.scalars, self.points)
    }
}

/// A weighted sum of equations on ristretto255, each with all its terms on one side.
pub(crate) struct EquationSum<'a> {
    /// The multiple of the base point `G`.
    pub g: Scalar,
    bases: Vec<Scalar>,
    terms: LinearCombination<'a, RistrettoPoint>,
}

impl<'a> EquationSum<'a> {
    pub fn with_capacity(points: usize) -> Self {
        Self { g: Scalar::ZERO, bases: Vec::new(), terms: LinearCombination::with_capacity(points) }
    }

    /// The multiples of `H` and of `G_1` to `G_n`.
    pub fn get_base_scalars_mut(&mut self, n: usize) -> &mut [Scalar] {
        self.bases.resize(self.bases.len().max(n + 1), Scalar::ZERO);
        &mut self.bases[..=n]
    }

    /// Adds a multiple of a point that other equations may use too.
    pub fn add_shared_term(&mut self, scalar: Scalar, point: &'a Point) {
        if !point.is_identity() {
            self.terms.add_shared_term(scalar, &point.bytes, &point.value);
        }
    }

    /// Adds a multiple of a point that only this equation uses.
    pub fn push(&mut self, scalar: Scalar, point: &'a Point) {
        self.terms.push(scalar, &point.value);
    }

    pub fn equals_identity(mut self) -> bool {
        self.terms.push(self.g, &RISTRETTO_BASEPOINT_POINT);
        for (index, scalar) in self.bases.into_iter().enumerate() {
            self.terms.push(scalar, &BASES[index]);
        }
        self.terms.vartime_total().is_identity()
    }
}

/// Returns the one-based indices of the equations that fail when `fold` adds each one alone.
#[cfg(test)]
pub(crate) fn list_failing_equations<'a, const N: usize>(
    fold: impl Fn(&mut EquationSum<'a>, [Scalar; N]),
) -> Vec<usize> {
    let fails = |&equation: &usize| {
        let mut sum = EquationSum::with_capacity(0);
        fold(&mut sum, std::array::from_fn(|i| Scalar::from(u8::from(i + 1 == equation))));
        !sum.equals_identity()
    };
    (1..=N).filter(fails).collect()
}
