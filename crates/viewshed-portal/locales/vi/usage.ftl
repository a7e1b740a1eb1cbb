## Usage

nav-usage = Mức sử dụng
lead-usage = Chi phí của các mô hình và ai đã dùng. Ở đây không lưu nội dung tin nhắn nào.
tab-usage = Mức sử dụng
usage-chart = Chi phí theo tháng, tính bằng { $currency }
usage-chart-messages = Tin nhắn theo tháng
usage-no-prices = Không có chi phí vì các mô hình đã dùng chưa có giá. Quản trị viên đặt giá trong Hệ thống, mục Mô hình.
usage-earlier = Các tháng trước
usage-later = Các tháng sau
usage-export-months = Xuất các tháng này
usage-millions = { $number } tr
usage-so-far = Đến nay
usage-cost = Chi phí
usage-month-before = Tháng trước đó
usage-messages = Tin nhắn
usage-tokens = Token
usage-input = Token vào
usage-output = Token ra
usage-share = Tỷ trọng
usage-split = Chia theo
usage-by-department = Phòng ban
usage-by-person = Người
usage-by-model = Mô hình
usage-by-agent = Trợ lý
usage-unnamed-department = Không có phòng ban
usage-unnamed-person = Người khác
usage-unnamed-model = Mô hình khác
usage-unnamed-agent = Trợ lý khác
usage-of-budget = { $percent }% ngân sách
usage-utc = Tháng được tính theo giờ UTC.
usage-estimated = ≈ có phần ước tính, cho các câu trả lời bị dừng giữa chừng hoặc máy chủ không báo số token.
usage-empty = Chưa có sử dụng nào trong mười hai tháng qua
usage-empty-hint = Mỗi câu trả lời của trợ lý chạy trên mô hình đã đăng ký sẽ được tính ở đây.

## Budgets

tab-budgets = Ngân sách
budgets-lead = Mức mỗi phòng ban được chi cho mô hình trong một tháng. Mọi người được cảnh báo ở 80%, và tin nhắn bị từ chối ở 100%.
budgets-empty = Chưa phòng ban nào có ngân sách
budgets-empty-hint = Hãy đặt giá cho từng mô hình trước: chỉ những gì có giá mới được tính vào ngân sách.
budget-add = Đặt ngân sách
budget-of = Ngân sách của { $name }
budget-monthly = Mỗi tháng, tính bằng { $currency }
budget-each = Cho mỗi người, tính bằng { $currency }
budget-each-hint = Để trống nếu không giới hạn riêng từng người.
amount-hint = Ví dụ 1250.50: dấu chấm là dấu thập phân, không phân cách hàng nghìn.
budget-a-month = { $amount } mỗi tháng
budget-for-each = { $amount } cho mỗi người
budget-spent = đã chi { $amount }
budget-delete = Xóa ngân sách của { $name }?
budget-delete-detail = Khi đó người trong phòng ban có thể chi không giới hạn.
budget-department-used = { $name } đã dùng { $percent }% ngân sách tháng này. Ngân sách được đặt lại vào { $date }.
budget-department-spent = { $name } đã dùng hết ngân sách tháng này. Ngân sách được đặt lại vào { $date }.
budget-own-used = Bạn đã dùng { $percent }% ngân sách riêng của tháng này. Ngân sách được đặt lại vào { $date }.
budget-own-spent = Bạn đã dùng hết ngân sách riêng của tháng này. Ngân sách được đặt lại vào { $date }.
budget-see = Xem mức sử dụng của bạn
error-budget_exhausted = Chưa gửi được: { $detail }.
currency = Đơn vị tiền tệ
currency-is = Tiền tệ: { $currency }
currency-code = Mã tiền tệ
currency-hint = Ba chữ cái, chẳng hạn EUR hoặc VND. Giá, ngân sách và chi phí trước đây giữ nguyên con số: không có gì được quy đổi.
currency-relabel = Chi phí từ trước đến nay vốn đã tính bằng đơn vị này
error-currency_in_use = Đã có chi phí được ghi nhận và sẽ không được quy đổi. Chỉ đánh dấu ô nếu chúng vốn đã tính bằng đơn vị này.

## A model's audience and price

model-allow = Cho phép phòng ban, nhóm hoặc người
model-deny = Chặn phòng ban, nhóm hoặc người
model-denied = Ai không bao giờ được dùng
model-except = { $allowed }, trừ { $denied }
model-price-input = Giá một triệu token vào, tính bằng { $currency }
model-price-output = Giá một triệu token ra, tính bằng { $currency }
model-price-hint = Thay đổi giá không ảnh hưởng chi phí trước đây.
model-price = { $input } vào và { $output } ra, cho một triệu token
model-free = Chưa có giá

## Roles and the audit trail

role-about-finance = Xem chi phí của mô hình và ai đã dùng
capability-usage-read = Xem mức sử dụng và chi phí
capability-hint-usage-read = Theo phòng ban, người, mô hình và trợ lý. Không hiển thị nội dung và không thay đổi được gì.
audit-noun-budget = Ngân sách
audit-field-others_allowed = Được phép
audit-field-denied = Bị chặn
audit-field-monthly = Mỗi tháng
audit-field-each_person = Cho mỗi người
audit-field-currency = Đơn vị tiền tệ
audit-field-input_price = Giá token vào
audit-field-output_price = Giá token ra

## Causes, word for word as in causes.ftl

api-field-monthly = ngân sách hằng tháng
api-field-each_person = ngân sách cho mỗi người
api-field-price-input = giá token vào
api-field-price-output = giá token ra
cause-amount-form = phải là một số tiền như 1250.50, không có dấu phẩy hay ký hiệu tiền tệ
cause-amount-range = phải là một số tiền từ 0 đến { $most }
cause-amount-decimals = chỉ được có tối đa 6 chữ số thập phân
cause-price-high = giá tối đa là { $most }
cause-currency-form = đơn vị tiền tệ là mã gồm ba chữ cái, chẳng hạn EUR
cause-audience-long = một mô hình có tối đa { $most } quy tắc cho phép và { $others } quy tắc chặn; hãy dùng nhóm
cause-budget-department = ngân sách tháng này của { $name } đã hết; sẽ được đặt lại lúc 00:00 UTC ngày { $day }
cause-budget-own = ngân sách riêng tháng này của bạn đã hết; sẽ được đặt lại lúc 00:00 UTC ngày { $day }
cause-budget-daily = bạn đã dùng hết { $most } tin nhắn hôm nay trên mô hình này; hạn mức được làm mới lúc 00:00 UTC
cause-reading-usage = xem mức sử dụng
cause-managing-budgets = quản lý ngân sách
cause-setting-currency = đặt đơn vị tiền tệ
