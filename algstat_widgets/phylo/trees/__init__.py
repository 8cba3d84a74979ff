"""Phylogenetic trees and the Newick format."""
