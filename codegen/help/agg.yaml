setup: |
  >>> rain = np.array([1.0, np.nan, 3.0, 5.0, np.nan, 2.0])
  >>> labels = np.array([0, 0, 0, 1, 1, 1])
parameters:
  a arr values: Real numbers, with NaN for the missing ones.
  axis: The axis to move along. A sequence must hold exactly one.
  ddof: What to subtract from the number of values in the divisor.
groups:
  - parameters:
      window: How many elements a window has, from 1 to the axis' length. It ends at its own element.
      min_count: The fewest values that a window needs. By default it needs all of them.
    returns: A result for each element, in the input's shape. Floats keep their dtype, and integers give float64.
    examples: |
      >>> agg.move_sum(rain, window=2, min_count=1)
      array([1., 1., 3., 8., 5., 2.])
      >>> agg.move_mean(rain, window=2, min_count=1)
      array([1., 1., 3., 4., 5., 2.])
      >>> agg.move_var(rain, window=3, min_count=2)
      array([nan, nan, 2. , 2. , 2. , 4.5])
      >>> agg.move_std(rain, window=3, min_count=2).round(4)
      array([   nan,    nan, 1.4142, 1.4142, 1.4142, 2.1213])
      >>> agg.move_min(rain, window=2, min_count=1)
      array([1., 1., 3., 3., 5., 2.])
      >>> agg.move_max(rain, window=2)
      array([nan, nan, nan,  5., nan, nan])
      >>> agg.move_median(rain, window=3, min_count=1)
      array([1. , 1. , 2. , 4. , 4. , 3.5])
  - parameters:
      alpha: The rate of decay, from 0 to 1. It is a number, or an array with the axis' length or the shape of `a`.
      min_weight: The least total weight, from 0 to 1, of the values so far. Below it the result is NaN.
    returns: A result for each element, in the input's shape. Floats keep their dtype, and integers give float64.
    examples: |
      >>> agg.move_exp_nanmean(rain, alpha=0.5).round(4)
      array([1.    , 1.    , 2.6   , 4.0769, 4.0769, 2.6   ])
  - parameters:
      limit: How many NaNs in a row one value may fill. By default it fills any number.
    returns: The filled copy, in the input's shape and dtype.
    examples: |
      >>> agg.ffill(rain)
      array([1., 1., 3., 5., 5., 2.])
      >>> agg.bfill(rain)
      array([1., 3., 3., 5., 2., 2.])
  - parameters:
      labels: Each value's group, as integers in the shape of the axes to reduce.
      num_labels: The number of groups, by default one more than the greatest label. Giving it saves a pass.
      axis: The axis or axes to reduce, by default all.
    returns: >-
      An array with the axes that are not reduced, and then one of groups. An empty group has a sum and a count of 0.
      Its other statistics are NaN, but 0 for the extremes of integers.
    examples: |
      >>> agg.group_nansum(rain, labels)
      array([4., 7.])
      >>> agg.group_nanmean(rain, labels)
      array([2. , 3.5])
      >>> agg.group_nanvar(rain, labels)
      array([2. , 4.5])
      >>> agg.group_nanstd(rain, labels).round(4)
      array([1.4142, 2.1213])
      >>> agg.group_nanmin(rain, labels)
      array([1., 2.])
      >>> agg.group_nanmax(rain, labels)
      array([3., 5.])
      >>> agg.group_nancount(rain, labels, num_labels=3)
      array([2, 2, 0])
