//! What an editor shows beside the findings: completion, hover, the outline and navigation.
