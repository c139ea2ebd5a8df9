"""The biterm topic model (Yan et al. 2013) and its weighted form, on word ids."""
